-- Every change to a job's record. Redis runs a script without interruption, so workers that
-- race with each other, a cancel or a delete cannot leave a record half changed.
-- Times are microseconds on the store's clock, the one clock that all machines share.

local record, inputs, results, jobs, pending, reserved = unpack(KEYS)
local action, job_id, ended_channel = unpack(ARGV, 1, 3)

-- Lua would write large numbers with an exponent.
local function digits(number)
  return string.format('%.0f', number)
end

local function now()
  local time = redis.call('TIME')
  return time[1] * 1e6 + time[2]
end

local function is_open()
  local status = redis.call('HGET', record, 'status')
  return status == 'queued' or status == 'running'
end

local function expire_at(time)
  local milliseconds = digits(time / 1e3)
  redis.call('HSET', record, 'expires_at', digits(time))
  for _, key in ipairs({record, inputs, results}) do
    redis.call('PEXPIREAT', key, milliseconds)
  end
  -- The keys that all jobs share last as long as the last of them.
  for _, key in ipairs({jobs, pending, reserved}) do
    if redis.call('PEXPIRETIME', key) < tonumber(milliseconds) then
      redis.call('PEXPIREAT', key, milliseconds)
    end
  end
end

-- A short job goes whole with the news of its end, which spares its waiting client a round trip.
local function release(all_results)
  redis.call('ZREM', reserved, job_id)
  local news = job_id
  if all_results and #all_results < 16384 then
    news = news .. '\n' .. cjson.encode(redis.call('HGETALL', record)) .. '\n' .. all_results
  end
  redis.call('PUBLISH', ended_channel, news)
end

local function finish(status, all_results)
  local time = now()
  redis.call('HSET', record, 'status', status, 'finished_at', digits(time))
  expire_at(time + redis.call('HGET', record, 'retention') * 1e6)
  release(all_results)
end

local function has_all_results()
  local counts = redis.call('HMGET', record, 'done', 'total')
  return counts[1] == counts[2]
end

local actions = {}

function actions.create(format, header, total, result_bytes, retention, lifetime, listed)
  local time = now()
  redis.call('HSET', record, 'format', format, 'header', header, 'total', total, 'done', 0,
    'status', 'queued', 'created_at', digits(time), 'retention', retention)
  if listed == '1' then
    redis.call('ZADD', jobs, digits(time), job_id)
  end
  redis.call('ZADD', reserved, result_bytes, job_id)
  expire_at(time + lifetime * 1e6)
  return redis.call('HGETALL', record)
end

function actions.claim(ticket, chunk)
  -- Only the plate's summary is lacking, so the worker that saved the last chunk must have died.
  if is_open() and has_all_results() then
    return {redis.call('HINCRBY', record, 'attempts:plate', 1), redis.call('HGETALL', record)}
  end
  if not is_open() or redis.call('HEXISTS', results, chunk) == 1 then
    redis.call('HDEL', pending, ticket)
    return {}
  end
  redis.call('HSET', record, 'status', 'running')
  local attempt = redis.call('HINCRBY', record, 'attempts:' .. chunk, 1)
  return {attempt, redis.call('HGETALL', record), redis.call('HGET', inputs, chunk)}
end

-- A chunk may run more than once. Only its first results are kept and counted.
function actions.save(ticket, chunk, json, counts, given_up, has_plate)
  if is_open() and redis.call('HSETNX', results, chunk, json) == 1 then
    redis.call('PEXPIREAT', results, digits(redis.call('PEXPIRETIME', record)))
    redis.call('ZADD', reserved, 'XX', 'INCR', -#json, job_id)
    redis.call('HDEL', record, 'attempts:' .. chunk)
    if given_up == '1' then
      redis.call('HSET', record, 'outcome', 'failed')
    end
    for name, count in pairs(cjson.decode(counts)) do
      redis.call('HINCRBY', record, 'count:' .. name, count)
      redis.call('HINCRBY', record, 'done', count)
    end
    if has_all_results() then
      if has_plate == '1' then
        return 1  -- the ticket stays pending until the plate is saved too
      end
      local only_chunk = redis.call('HLEN', results) == 1
      finish(redis.call('HGET', record, 'outcome') or 'finished', only_chunk and json)
    end
  end
  redis.call('HDEL', pending, ticket)
end

function actions.save_plate(ticket, field, json)
  if is_open() then
    redis.call('HSET', results, field, json)
    finish(json == 'null' and 'failed' or redis.call('HGET', record, 'outcome') or 'finished')
  end
  redis.call('HDEL', pending, ticket)
end

function actions.cancel()
  if is_open() then
    finish('canceled')
  end
end

function actions.delete()
  local found = redis.call('UNLINK', record, inputs, results)
  redis.call('ZREM', jobs, job_id)
  release()
  return found
end

return actions[action](unpack(ARGV, 4))
