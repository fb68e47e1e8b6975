// How the process meets signals, and the end of its memory.
#pragma once

#include "common/base/stop.h"

namespace fanjoin {

// Call it before any thread is started.
void SetUpProcess();

// While the process is not writing, SIGINT and SIGTERM end it at once, since there is nothing to
// tidy. While it is, they ask for a stop through StopToken.
void SetWriting(bool writing);

}  // namespace fanjoin
