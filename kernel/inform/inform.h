/* SPDX-License-Identifier: GPL-2.0-only */
/* Inform records, as the layers above see them. */
#ifndef STEWARD_INFORM_INFORM_H
#define STEWARD_INFORM_INFORM_H

#include "core/port.h"

/**
 * steward_inform_raise - offer a notice of this node to the port's forward records
 * @port: where it arose, locked
 * @notice: copied, without its secret fields
 *
 * Call it once for each notice, however often its trap is sent. It records no
 * event for the notice itself.
 */
void steward_inform_raise(struct steward_port *port, const struct steward_record *notice);

#endif
