-- Reaches the parts of Lua that lean on the C library. The output is the same on every platform.
print(string.format("%.14g %5.2f %a %q %x", math.pi, 1e10 / 3, 0.5, 1 / 3, -1))
print(math.maxinteger // 7, math.mininteger % 1000, 2 ^ 0.5, 7 // 0.0, tonumber("0x1p-3"))
print(math.sin(1), math.exp(2), math.log(10), math.floor(-2.5), math.fmod(7.5, 2))
print(os.date("!%F %T", 1 << 33), utf8.char(0x20ac), ("x"):rep(5, "-"):upper())

local words = {}
for i = 1, 20000 do words[i] = tostring(i * 7919 % 10007) end
table.sort(words)
print(words[1], words[#words], select(2, table.concat(words, " "):gsub("%f[%d]1%d*", "")))

local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
for _ = 1, 20 do tree(12) end
collectgarbage()

print(pcall(error, "thrown"))
print(select(2, pcall(function() local function f() return 1 + f() end f() end)):match("stack overflow"))
local squares = coroutine.wrap(function() for i = 1, 3 do pcall(coroutine.yield, i * i) end end)
print(squares(), squares(), squares(), load(string.dump(function() return 42 end))())

local file = assert(io.tmpfile())
file:write(("line\n"):rep(5000), 3.25, "\n")
print(file:seek("set", 24995), file:read("l", "n"))
print("done")
