// Describes the objects of a state to a snapshot's writer, through the public API.
//
// It follows references from the roots, with raw access only, so no metamethod runs. The API tells
// no sizes, so those are estimated from each version's usual layout. Compiled code is invisible.
#pragma once

#include "agent/names/function_ids.h"
#include "profiler/heap/snapshot.h"

namespace perilune::agent {

// `L` is the running thread. If memory runs out, it gives null or throws `bad_alloc`.
profiler::HeapSnapshotPointer walk_heap(lua_State* L, lua_State* main, profiler::Engine& profiler,
                                        FunctionIds& ids);

}  // namespace perilune::agent
