// Finds the parts of a document that can be rendered once and copied.
#pragma once

#include <deque>

#include "common/document/step.h"
#include "common/join/index.h"

namespace fanjoin {

// Wraps the members of an object inside an array in kByNode and kByKey steps, where their text
// will recur. `path` leads to the object, and `caches` counts the kByKey steps.
void WrapRecurringMembers(Step& object, const Path& path, int& caches);

// Renders the fragments of every kByNode step in the document, into `memory`. A step whose
// fragments would take it past `bound` bytes gets none, and is walked each time instead.
void RenderFragments(Step& document, const Index& index, size_t bound,
                     std::deque<FragmentBuilder>& memory);

}  // namespace fanjoin
