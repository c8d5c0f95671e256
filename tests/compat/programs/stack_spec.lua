-- luacheck: std +busted
-- A small busted suite. Its last case fails on purpose, for the report to compare.
describe("a stack", function()
  local stack
  before_each(function() stack = { 1, 2 } end)

  it("grows", function()
    table.insert(stack, { 3 })
    assert.are.same({ 1, 2, { 3 } }, stack)
  end)

  it("refuses a bad position", function()
    assert.error_matches(function() table.insert(stack, 9, 1) end, "position out of bounds")
  end)

  it("can be spied on", function()
    local remove = spy.new(table.remove)
    assert.equal(2, remove(stack))
    assert.spy(remove).was.called(1)
  end)

  insulate("with a stub", function()
    it("calls the stub", function()
      stub(os, "time").returns(7)
      assert.equal(7, os.time())
    end)
  end)

  it("works in a coroutine", function()
    assert.equal(2, coroutine.wrap(function() coroutine.yield(#stack) end)())
  end)

  it("reports a failure with its place", function() assert.equal(3, stack[2]) end)
end)
