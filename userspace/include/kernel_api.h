/* SPDX-License-Identifier: GPL-2.0-only */
/* The few kernel interfaces that the shared code uses, on top of libc. */
#ifndef IBSTEWARD_KERNEL_API_H
#define IBSTEWARD_KERNEL_API_H

#include <arpa/inet.h>
#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define U8_MAX		0xffU
#define U16_MAX		0xffffU
#define U32_MAX		0xffffffffU
#define U64_MAX		(~0ULL)
#define BITS_PER_BYTE	8

#define __packed		__attribute__((__packed__))
#define __noreturn		__attribute__((__noreturn__))
#define __maybe_unused		__attribute__((__unused__))
#define fallthrough		__attribute__((__fallthrough__))

/* The kernel's test harness has these two as well. */
#ifndef __printf
#define __printf(fmt, args)	__attribute__((__format__(__printf__, fmt, args)))
#endif
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#endif

#define BIT(n)			(1UL << (n))
#define BIT_ULL(n)		(1ULL << (n))
#define GENMASK_ULL(high, low)	((~0ULL >> (63 - (high))) & (~0ULL << (low)))
#define GENMASK(high, low)	((unsigned long)GENMASK_ULL(high, low))
#define FIELD_GET(mask, word)	(((word) & (mask)) >> __builtin_ctzll(mask))
#define FIELD_PREP(mask, value)	(((u64)(value) << __builtin_ctzll(mask)) & (mask))
#define FIELD_MAX(mask)		((mask) >> __builtin_ctzll(mask))
#define DIV_ROUND_UP(n, d)	(((n) + (d) - 1) / (d))
#define div64_u64(n, d)		((u64)(n) / (u64)(d))
#define min(a, b)		((a) < (b) ? (a) : (b))
#define max(a, b)		((a) > (b) ? (a) : (b))
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	max((type)(a), (type)(b))

#define cpu_to_be16	htobe16
#define cpu_to_be32	htobe32
#define cpu_to_be64	htobe64
#define be16_to_cpu	be16toh
#define be32_to_cpu	be32toh
#define be64_to_cpu	be64toh

#define check_add_overflow	__builtin_add_overflow
#define check_mul_overflow	__builtin_mul_overflow
#define memzero_explicit	explicit_bzero

/* What the kernel warns about is a bug in a table, which no run may survive. */
static inline bool WARN_ON_ONCE(bool bug)
{
	if (bug)
		abort();
	return false;
}

static inline int fls64(u64 word)
{
	return word ? 64 - __builtin_clzll(word) : 0;
}

static inline u16 get_unaligned_be16(const void *from)
{
	const u8 *bytes = from;

	return bytes[0] << 8 | bytes[1];
}

static inline u32 get_unaligned_be32(const void *from)
{
	return (u32)get_unaligned_be16(from) << 16 | get_unaligned_be16((const u8 *)from + 2);
}

static inline u64 get_unaligned_be64(const void *from)
{
	return (u64)get_unaligned_be32(from) << 32 | get_unaligned_be32((const u8 *)from + 4);
}

static inline void put_unaligned_be16(u16 value, void *to)
{
	u8 *bytes = to;

	bytes[0] = value >> 8;
	bytes[1] = value;
}

static inline void put_unaligned_be32(u32 value, void *to)
{
	put_unaligned_be16(value >> 16, to);
	put_unaligned_be16(value, (u8 *)to + 2);
}

static inline void put_unaligned_be64(u64 value, void *to)
{
	put_unaligned_be32(value >> 32, to);
	put_unaligned_be32(value, (u8 *)to + 4);
}

static inline int hex_to_bin(unsigned char digit)
{
	if (!isxdigit(digit))
		return -1;
	return isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10;
}

static inline void *memchr_inv(const void *start, int value, size_t len)
{
	const u8 *byte;

	for (byte = start; len; byte++, len--) {
		if (*byte != (u8)value)
			return (void *)byte;
	}
	return NULL;
}

/* Only for a whole string: @len and @delimiter must be -1. */
static inline int in6_pton(const char *text, int len __maybe_unused, u8 *address,
			   int delimiter __maybe_unused, const char **end)
{
	*end = text + strlen(text);
	return inet_pton(AF_INET6, text, address) == 1;
}

#endif
