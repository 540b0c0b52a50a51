-- Calls, tables, strings, objects and floating point. It raises no error and never yields, since
-- WASI has no longjmp.
local rounds = ...

local seed = 1
local function random(limit)
    seed = (seed * 1103515245 + 12345) & 0x7fffffff
    return (seed >> 8) % limit + 1
end

local function fibonacci(n)
    if n < 2 then return n end
    return fibonacci(n - 1) + fibonacci(n - 2)
end

local function count_primes(limit)
    local composite, count = {}, 0
    for n = 1, limit do composite[n] = false end
    for n = 2, limit do
        if not composite[n] then
            count = count + 1
            for multiple = n * n, limit, n do composite[multiple] = true end
        end
    end
    return count
end

local function rank_words(count)
    local words = {}
    for index = 1, count do words[index] = string.format("w%x", random(random(900))) end
    local frequency, ranking = {}, {}
    for word in table.concat(words, " "):gsub("w1", "V"):upper():gmatch("%w+") do
        if not frequency[word] then ranking[#ranking + 1] = word end
        frequency[word] = (frequency[word] or 0) + 1
    end
    table.sort(ranking, function(a, b)
        if frequency[a] ~= frequency[b] then return frequency[a] > frequency[b] end
        return a < b
    end)
    return frequency[ranking[1]] * #ranking
end

local Complex = {}
Complex.__index = Complex
local function complex(x, y) return setmetatable({x = x, y = y}, Complex) end
function Complex.__add(a, b) return complex(a.x + b.x, a.y + b.y) end
function Complex.__mul(a, b) return complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x) end
function Complex:norm() return math.sqrt(self.x * self.x + self.y * self.y) end

local function mandelbrot(size)
    local steps = 0
    for row = 1, size do
        for column = 1, size do
            local c, z = complex(3 * column / size - 2, 2 * row / size - 1), complex(0.0, 0.0)
            for _ = 1, 20 do
                z, steps = z * z + c, steps + 1
                if z:norm() > 2 then break end
            end
        end
    end
    return steps
end

local totals = {0, 0, 0, 0}
for _ = 1, rounds do
    local results = {fibonacci(23), count_primes(50000), rank_words(4000), mandelbrot(20)}
    for index, result in ipairs(results) do totals[index] = totals[index] + result end
end
print(table.unpack(totals))
