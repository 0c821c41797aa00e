/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's harness, and a check that it lacks. Include it after the tool's headers. */
#ifndef TESTS_UNIT_EXPECT_H
#define TESTS_UNIT_EXPECT_H

#include <kselftest_harness.h>

static inline void expect_has(struct __test_metadata *_metadata, int line, const char *part,
			      const char *text)
{
	EXPECT_NE(NULL, strstr(text, part))
		TH_LOG("line %d: no \"%s\" in \"%s\"", line, part, text);
}

#define EXPECT_HAS(part, text)	expect_has(_metadata, __LINE__, part, text)

#endif
