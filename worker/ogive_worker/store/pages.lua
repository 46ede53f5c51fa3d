-- Finds a page among the chunks of a hash. A page ends at each of the job's edges, and before a
-- chunk that would take it past a size. Returns its first chunk and the next page's, or nothing.

-- Results that are compressed have their full size beside them.
local function size_of(chunk)
  local full = tonumber(redis.call('HGET', KEYS[1], 'counted:' .. chunk))
  return math.max(full or 0, redis.call('HSTRLEN', KEYS[1], chunk))
end

local wanted, most, page = tonumber(ARGV[1]), tonumber(ARGV[2]), 0
for edge = 3, #ARGV - 1 do
  local chunk, last = tonumber(ARGV[edge]), tonumber(ARGV[edge + 1])
  while chunk < last do
    local first, size = chunk, size_of(chunk)
    repeat
      chunk = chunk + 1
      size = size + size_of(chunk)
    until chunk == last or size > most
    page = page + 1
    if page == wanted then
      return {first, chunk}
    end
  end
end
