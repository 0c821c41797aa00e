/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FUZZ_H
#define FUZZ_H

#include <kernel_api.h>

/* Each target defines it, and libFuzzer calls it with every input. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

#endif
