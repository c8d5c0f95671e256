// Heap snapshots against what the collector itself keeps and frees.
#include "profiler/capture/input.h"
#include "profiler/heap/analysis.h"
#include "tests/introspection/host.h"

namespace perilune {
namespace {

using profiler::HeapNode;
using testing::HasSubstr;

// Every kind of reference, between tables, closures and coroutines. `cut_off` drops those to the
// subject without changing the size of anything else.
constexpr const char* kRandomGraph = R"(
  math.randomseed(...)
  local weak_keys, weak_values = { __mode = "k" }, { __mode = "v" }
  extras, watched = setmetatable({}, weak_keys), setmetatable({}, weak_values)
  local nodes = {}
  local function new_node() return { a = false, b = false, subject = false, false, false, false } end
  local function box(value)
    if math.random(2) == 1 then return function(new) value = new end end
    local co = coroutine.wrap(function(held) while true do held = coroutine.yield(held and 1) end end)
    co(value)
    return co
  end
  local count = math.random(5, 120)
  for i = 1, count do
    nodes[i] = new_node()
    nodes[i][3] = ("x"):rep(math.random(50, 300))
  end
  root, spare = nodes[1], { new_node(), box(), box(), box(), box(), box(), box(), box() }
  local subject = nodes[math.random(2, count // 2 + 1)]
  subject.subject = "the subject"
  undo = setmetatable({}, weak_keys)
  for i = 2, count * 3 // 2 do
    local to = nodes[i] or nodes[math.random(2, count)]
    local from, how = nodes[math.random(math.min(i - 1, count))], math.random(7)
    local key = ({ "a", "b", 1, 2 })[math.random(4)]
    if how <= 3 then from[key] = to
    elseif how == 4 then from[key] = box(to) if to == subject then undo[from[key]] = true end
    elseif how == 5 then from[key] = setmetatable({}, to)
    elseif how == 6 and to ~= subject then extras[from] = to
    else watched[i] = to end
  end
  all = setmetatable(nodes, weak_values)
  function cut_off()
    for set in pairs(undo) do set(false) end
    for _, node in pairs(all) do
      for key, value in next, node do
        if type(value) == "table" and value.subject then node[key] = false
        elseif type(value) == "table" and (getmetatable(value) or spare).subject then
          setmetatable(value, nil)
        end
      end
    end
  end
)";

class HeapSnapshots : public Host {
 protected:
  ~HeapSnapshots() override { lua_close(L); }

  std::shared_ptr<const profiler::HeapAnalysis> snapshot() {
    EXPECT_STREQ(perilune_heap_snapshot(L, (folder + "/heap.plcap").c_str()), nullptr);
    std::ifstream file(folder + "/heap.plcap");
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    profile = profiler::read_input(profiler::bytes_of_text(bytes)).value().profile;
    return profiler::analyse_heap(profile);
  }
  std::int64_t bytes_in_use() {
    lua_gc(L, LUA_GCCOLLECT);
    return (std::int64_t{lua_gc(L, LUA_GCCOUNT)} * 1024) + lua_gc(L, LUA_GCCOUNTB);
  }

  lua_State* L = open();
  profiler::Profile profile;
};

HeapNode subject_in(const profiler::HeapAnalysis& heap) {
  for (const HeapNode node : heap.dominators.retained(0)) {
    if (heap.graph.field(node, "subject") != nullptr) return node;
  }
  return profiler::kNoHeapNode;
}

TEST_F(HeapSnapshots, AnObjectRetainsWhatIsFreedWithoutIt) {
  int compared = 0;
  for (int seed = 1; seed <= 150; ++seed) {
    ASSERT_EQ(luaL_loadstring(L, kRandomGraph), LUA_OK);
    lua_pushinteger(L, seed);
    ASSERT_EQ(lua_pcall(L, 1, 0, 0), LUA_OK) << lua_tostring(L, -1);
    bytes_in_use();
    const auto heap = snapshot();
    const HeapNode subject = subject_in(*heap);
    if (subject == profiler::kNoHeapNode) continue;
    const std::int64_t before = bytes_in_use();
    lua_getglobal(L, "cut_off");
    lua_call(L, 0, 0);
    EXPECT_EQ(heap->dominators.retained_bytes[subject], before - bytes_in_use()) << "seed " << seed;
    ++compared;
  }
  EXPECT_GT(compared, 50);
}

TEST_F(HeapSnapshots, SizesAddUpToTheHeap) {
  for (int seed = 1; seed <= 20; ++seed) {
    ASSERT_EQ(luaL_loadstring(L, kRandomGraph), LUA_OK);
    lua_pushinteger(L, seed);
    lua_call(L, 1, 0);
    const auto heap = snapshot();
    const std::int64_t in_use = bytes_in_use();
    EXPECT_EQ(heap->graph.heap_bytes, in_use);
    EXPECT_LE(heap->total_bytes(), in_use);
    // The rest is the state itself, and its table of short strings.
    EXPECT_GE(heap->total_bytes(), in_use - 16'384);
  }
}

TEST_F(HeapSnapshots, NameAReferenceFromC) {
  luaL_newmetatable(L, "Buffer");
  lua_newtable(L);
  for (int i = 1; i <= 100; ++i) {
    lua_newuserdatauv(L, 10'000, 0);
    luaL_setmetatable(L, "Buffer");
    lua_rawseti(L, -2, i);
  }
  const int reference = luaL_ref(L, LUA_REGISTRYINDEX);
  const auto heap = snapshot();
  const profiler::Retainer& first = heap->retainers.front();
  EXPECT_EQ(first.title(), "registry[" + std::to_string(reference) + "]");
  EXPECT_EQ(first.classes.front().name, "Buffer");
  EXPECT_EQ(first.classes.front().count, 100);
}

TEST_F(HeapSnapshots, AFullDiskIsAMessage) {
  std::filesystem::create_symlink("/dev/full", folder + "/full.plcap");
  EXPECT_THAT(perilune_heap_snapshot(L, (folder + "/full.plcap").c_str()), HasSubstr("No space"));
  EXPECT_EQ(luaL_dostring(L, "return 1"), LUA_OK);
}

}  // namespace
}  // namespace perilune
