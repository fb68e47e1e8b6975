#pragma once

#include <string>

#include "proto/fleet.pb.h"

namespace fanjoin {

// In Prometheus's text format.
std::string FormatMetrics(const proto::RunStatus& status);

}  // namespace fanjoin
