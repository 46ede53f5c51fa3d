-- Every change to a job's record. Redis runs a script without interruption, so workers that
-- race with each other, a cancel or a delete cannot leave a record half changed.
-- Times are microseconds on the store's clock, the one clock that all machines share.

local record, inputs, results, pending, reserved, statistics, outbox = unpack(KEYS)
local action, job_id, ended_channel, owner_prefix = unpack(ARGV, 1, 4)

-- Lua would write large numbers with an exponent.
local function digits(number)
  return string.format('%.0f', number)
end

local function now()
  local time = redis.call('TIME')
  return time[1] * 1e6 + time[2]
end

local function field(name)
  return redis.call('HGET', record, name)
end

local function is_open()
  local status = field('status')
  return status == 'queued' or status == 'running'
end

local function has_all_results()
  return field('done') == field('total')
end

local function record_of(other_id)
  return record:sub(1, -#job_id - 1) .. other_id
end

-- An owner has its 'jobs' by time of creation, its 'open' ones by the seconds that they should
-- take, and the job of each idempotency key.
local function owned(name, owner)
  return owner_prefix .. (owner or field('owner')) .. ':' .. name
end

local function own_keys()
  local idempotency = field('idempotency')
  return {record, inputs, results, idempotency and owned('key:' .. idempotency) or nil}
end

local function expire_at(time)
  local milliseconds = digits(time / 1e3)
  redis.call('HSET', record, 'expires_at', digits(time))
  for _, key in ipairs(own_keys()) do
    redis.call('PEXPIREAT', key, milliseconds)
  end
  -- The keys that jobs share last as long as the last of them.
  for _, key in ipairs({owned('jobs'), owned('open'), pending, reserved, statistics, outbox}) do
    if redis.call('PEXPIRETIME', key) < tonumber(milliseconds) then
      redis.call('PEXPIREAT', key, milliseconds)
    end
  end
end

local function count(name, amount)
  redis.call('HINCRBYFLOAT', statistics, name, amount)
end

-- A histogram's bucket is the power of 4 that its seconds round up to.
local function observe(name, seconds)
  count(name .. ':' .. digits(math.ceil(math.log(math.max(seconds, 1e-6)) / math.log(4))), 1)
  count(name .. ':sum', seconds)
end

-- A short job goes whole with the news of its end, which spares its waiting client a round trip.
local function release(all_results)
  redis.call('ZREM', reserved, job_id)
  redis.call('ZREM', owned('open'), job_id)
  local news = job_id
  if all_results then
    news = news .. '\n' .. cjson.encode(redis.call('HGETALL', record)) .. '\n' .. all_results
  end
  redis.call('PUBLISH', ended_channel, news)
end

local function finish(status, all_results)
  local time = now()
  redis.call('HSET', record, 'status', status, 'finished_at', digits(time))
  count('jobs:' .. status, 1)
  if field('webhook') then
    redis.call('ZADD', outbox, digits(time), job_id)
  end
  expire_at(time + field('retention') * 1e6)
  release(all_results)
end

local function drop_expired(set, how_many)
  for _, id in ipairs(redis.call('ZRANGE', set, 0, how_many - 1)) do
    if redis.call('EXISTS', record_of(id)) == 0 then
      redis.call('ZREM', set, id)
    end
  end
end

local function earlier_job(owner, idempotency)
  return idempotency ~= '' and redis.call('GET', owned('key:' .. idempotency, owner))
end

local actions = {}

-- Returns the job that has this idempotency key or '', then the owner's open jobs and seconds.
function actions.look(owner, idempotency)
  local open = owned('open', owner)
  drop_expired(open, 2)
  -- Jobs of under a second are limited by their number alone, so that this stays quick.
  local long, seconds = redis.call('ZRANGE', open, 1, '+inf', 'BYSCORE', 'WITHSCORES'), 0
  for i = 1, #long, 2 do
    seconds = seconds + long[i + 1] * redis.call('EXISTS', record_of(long[i]))
  end
  return {earlier_job(owner, idempotency) or '', redis.call('ZCARD', open), math.ceil(seconds)}
end

-- Returns the new record, or the id of the job that won a race for the idempotency key.
function actions.create(owner, idempotency, result_bytes, seconds, lifetime, listed, ...)
  local earlier, time = earlier_job(owner, idempotency), now()
  if earlier then
    redis.call('UNLINK', inputs)
    return earlier
  end
  redis.call('HSET', record, 'owner', owner, 'done', 0, 'status', 'queued',
    'created_at', digits(time), ...)
  if idempotency ~= '' then
    redis.call('HSET', record, 'idempotency', idempotency)
    redis.call('SET', owned('key:' .. idempotency), job_id)
  end
  if listed == '1' then
    -- Jobs expire in nearly the order of their creation, and each new one clears up to two.
    drop_expired(owned('jobs'), 2)
    redis.call('ZADD', owned('jobs'), digits(time), job_id)
  end
  drop_expired(reserved, 2)
  redis.call('ZADD', reserved, result_bytes, job_id)
  redis.call('ZADD', owned('open'), seconds, job_id)
  count('jobs:submitted', 1)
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
  if field('status') == 'queued' then
    redis.call('HSET', record, 'status', 'running')
    observe('waiting', (now() - field('created_at')) / 1e6)
  end
  -- A death in the middle of one series counts against that series, and not against the chunk.
  local suspect = field('trying:' .. chunk)
  if suspect then
    redis.call('HDEL', record, 'trying:' .. chunk)
    redis.call('HINCRBY', record, 'strikes:' .. chunk .. ':' .. suspect, 1)
  end
  local attempt = redis.call('HINCRBY', record, 'attempts:' .. chunk, suspect and 0 or 1)
  if attempt > 1 then
    count('retries', 1)
  end
  return {attempt, redis.call('HGETALL', record), redis.call('HGET', inputs, chunk)}
end

function actions.try(chunk, series)
  if not is_open() then
    return 0
  end
  redis.call('HSET', record, 'trying:' .. chunk, series)
  return 1
end

-- A large job has only a few chunks queued at a time, so that several advance in turn. Each that
-- ends lets in one more, or two if workers are about to fall idle.
local function release_chunks(ticket_json, queue)
  local ticket, released = cjson.decode(ticket_json), {}
  for _ = 1, redis.call('LLEN', queue) == 0 and 2 or 1 do
    if field('released') ~= field('chunks') then
      ticket[2] = redis.call('HINCRBY', record, 'released', 1) - 1
      redis.call('HSET', pending, job_id .. '-' .. ticket[2], cjson.encode(ticket))
      table.insert(released, ticket[2])
    end
  end
  return released
end

-- Follows an HSETNX of a chunk's results in one transaction: megabytes would be slow through Lua.
-- A chunk may run more than once. Only its first results are kept and counted.
-- Returns whether the plate is now due, then the chunks that the caller is to queue.
function actions.save(ticket, chunk, ticket_json, queue, counts, seconds, given_up)
  local released = {}
  local mark = 'counted:' .. chunk
  local is_first = redis.call('HSETNX', results, mark, 1) == 1
  if is_first and not is_open() then
    redis.call('HDEL', results, chunk, mark, 'fits:' .. chunk, 'measures:' .. chunk)
  elseif is_first then
    local size = redis.call('HSTRLEN', results, chunk)
    redis.call('PEXPIREAT', results, digits(redis.call('PEXPIRETIME', record)))
    local taken = size + redis.call('HSTRLEN', results, 'fits:' .. chunk)
    redis.call('ZADD', reserved, 'XX', 'INCR', -taken, job_id)
    redis.call('HDEL', record, 'attempts:' .. chunk, 'trying:' .. chunk)
    if given_up == '1' then
      redis.call('HSET', record, 'outcome', 'failed')
    end
    for name, series in pairs(cjson.decode(counts)) do
      redis.call('HINCRBY', record, 'count:' .. name, series)
      redis.call('HINCRBY', record, 'done', series)
      count(name == 'error' and 'series:error' or 'series:ok', series)
    end
    observe('fitting', tonumber(seconds))
    released = release_chunks(ticket_json, queue)
    if has_all_results() and not field('has_plate') then
      local is_short = field('chunks') == '1' and size < 16384
      finish(field('outcome') or 'finished', is_short and redis.call('HGET', results, chunk))
    end
  end
  if is_open() and has_all_results() then
    return {1}  -- the ticket stays pending until the plate is saved too
  end
  redis.call('HDEL', pending, ticket)
  return {0, unpack(released)}
end

function actions.save_plate(ticket, name, json)
  if is_open() then
    redis.call('HSET', results, name, json)
    finish(json == 'null' and 'failed' or field('outcome') or 'finished')
  end
  redis.call('HDEL', pending, ticket)
end

function actions.cancel()
  if is_open() then
    finish('canceled')
  end
end

function actions.delete()
  if redis.call('EXISTS', record) == 0 then
    return 0
  end
  redis.call('ZREM', owned('jobs'), job_id)
  release()
  return redis.call('UNLINK', unpack(own_keys()))
end

-- Notes an attempt at the webhook. A status of 'pending' is tried again after `delay` seconds.
function actions.note_webhook(status, delay)
  local exists = redis.call('EXISTS', record) == 1
  if exists then
    redis.call('HSET', record, 'webhook', status)
    redis.call('HINCRBY', record, 'webhook_attempts', 1)
    count('webhooks:' .. (status == 'pending' and 'retried' or status), 1)
  end
  if exists and status == 'pending' then
    redis.call('ZADD', outbox, 'XX', digits(now() + delay * 1e6), job_id)
  else
    redis.call('ZREM', outbox, job_id)
  end
end

return actions[action](unpack(ARGV, 5))
