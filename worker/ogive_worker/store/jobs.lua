-- Every change to a job's record. Redis runs a script without interruption, so workers that
-- race with each other, a cancel or a delete cannot leave a record half changed.
-- Times are microseconds on the store's clock, the one clock that all machines share.

local record, inputs, results, parts = unpack(KEYS, 1, 4)
local pending, reserved, reserved_sum, statistics, outbox, removals = unpack(KEYS, 5)
local action, job_id, ended_channel, owner_prefix, large_queue = unpack(ARGV, 1, 5)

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

local function record_of(other_id)
  return record:sub(1, -#job_id - 1) .. other_id
end

local function is_open(id)
  local status = redis.call('HGET', record_of(id or job_id), 'status')
  return status == 'queued' or status == 'running'
end

local function has_all_results()
  return field('done') == field('total')
end

-- An owner has its 'jobs' by time of creation, its 'open' ones by the seconds that they should
-- take, the job of each idempotency key, and a lane for each queue.
local function owned(name, owner)
  return owner_prefix .. (owner or field('owner')) .. ':' .. name
end

local function own_keys()
  local idempotency = field('idempotency')
  return {record, inputs, results, parts, idempotency and owned('key:' .. idempotency) or nil}
end

-- The keys that jobs share last as long as the last of them, as the statistics do.
local function keep(key)
  local time = redis.call('PEXPIRETIME', statistics)
  if time > 0 then
    redis.call('PEXPIREAT', key, digits(time))
  end
end

local function note_removal(time)
  redis.call('ZADD', removals, digits(time), job_id)
end

local function expire_at(time)
  local milliseconds = digits(time / 1e3)
  redis.call('HSET', record, 'expires_at', digits(time))
  for _, key in ipairs(own_keys()) do
    redis.call('PEXPIREAT', key, milliseconds)
  end
  for _, key in ipairs({owned('jobs'), owned('open'), reserved, statistics, outbox}) do
    if redis.call('PEXPIRETIME', key) < tonumber(milliseconds) then
      redis.call('PEXPIREAT', key, milliseconds)
    end
  end
  note_removal(time)
end

local function count(name, amount)
  redis.call('HINCRBYFLOAT', statistics, name, amount)
end

-- A histogram's bucket is the power of 4 that its seconds round up to.
local function observe(name, seconds)
  count(name .. ':' .. digits(math.ceil(math.log(math.max(seconds, 1e-6)) / math.log(4))), 1)
  count(name .. ':sum', seconds)
end

local function drop_expired(set, how_many)
  for _, id in ipairs(redis.call('ZRANGE', set, 0, how_many - 1)) do
    if redis.call('EXISTS', record_of(id)) == 0 then
      redis.call('ZREM', set, id)
    end
  end
end

-- Room

local function held()
  return tonumber(redis.call('ZSCORE', reserved, job_id)) or 0
end

local function hold(bytes)
  if redis.call('EXISTS', reserved_sum) == 1 then
    redis.call('INCRBY', reserved_sum, digits(bytes - held()))
  end
  redis.call('ZADD', reserved, digits(bytes), job_id)
end

-- The sum is kept for a few seconds at a time, and so forgets jobs that expired unfinished.
local function all_held()
  local sum = tonumber(redis.call('GET', reserved_sum))
  if not sum then
    sum = 0
    local entries = redis.call('ZRANGE', reserved, 1, '+inf', 'BYSCORE', 'WITHSCORES')
    for i = 1, #entries, 2 do
      sum = sum + entries[i + 1] * redis.call('EXISTS', record_of(entries[i]))
    end
    redis.call('SET', reserved_sum, digits(sum), 'EX', 5)
  end
  return sum
end

-- A quarter is left for the allocator's rounding and for the buffers of clients.
local function lack_of_room(bytes, budget)
  local memory = redis.call('INFO', 'memory')
  local limit = tonumber(memory:match('\nmaxmemory:(%d+)'))
  local usable = 0.75 * (limit > 0 and limit or budget)
  if usable == 0 then
    return nil
  elseif bytes > usable then
    return {'too_large'}
  elseif memory:match('used_memory:(%d+)') + all_held() + bytes > usable then
    return {'full'}
  end
end

-- Lanes. An owner's tickets wait in a lane for each queue, and only the first of a lane is in the
-- queue itself. Owners therefore take turns, however much work each has.

local JOB, CHUNK, QUEUE, OWNER, START = 1, 2, 3, 6, 7  -- the places of a ticket's fields
local released = {}  -- tickets that the caller is to queue

local function id_of(ticket)
  return table.concat({ticket[JOB], ticket[CHUNK], ticket[START], ticket[QUEUE]}, '-')
end

local function lane_of(ticket)
  return owned(ticket[QUEUE], ticket[OWNER])
end

local function release_first(lane)
  for _ = 1, redis.call('LLEN', lane) do
    local json = redis.call('LINDEX', lane, 0)
    local ticket = cjson.decode(json)
    if is_open(ticket[JOB]) then
      redis.call('HSET', pending, id_of(ticket), json)
      keep(pending)
      return table.insert(released, json)
    end
    redis.call('LPOP', lane)
  end
end

local function join_lane(ticket)
  local lane = lane_of(ticket)
  redis.call('RPUSH', lane, cjson.encode(ticket))
  keep(lane)
  if redis.call('HEXISTS', pending, id_of(cjson.decode(redis.call('LINDEX', lane, 0)))) == 0 then
    release_first(lane)
  end
end

-- Makes way for the next of the lane. Returns false if the ticket has gone to another.
local function leave_lane(ticket)
  local lane, stays = lane_of(ticket), true
  local first = redis.call('LINDEX', lane, 0)
  if not first or id_of(cjson.decode(first)) ~= id_of(ticket) then
    return true  -- it has been claimed before
  end
  redis.call('LPOP', lane)
  if is_open() then
    local other, is_large = {unpack(ticket)}, ticket[QUEUE] == large_queue
    if not is_large and redis.call('EXISTS', owned('slow:' .. (field('operation') or ''))) == 1 then
      other[QUEUE], stays = large_queue, false
      join_lane(other)
    elseif ticket[START] == 0 and field('released') ~= field('chunks') then
      other[CHUNK] = redis.call('HINCRBY', record, 'released', 1) - 1
      -- Short jobs run in order, and long ones side by side.
      redis.call(is_large and 'RPUSH' or 'LPUSH', lane, cjson.encode(other))
      keep(lane)
    end
  end
  release_first(lane)
  return stays
end

-- Endings

-- A short job goes whole with the news of its end, which spares its waiting client a round trip.
local function close(all_results)
  hold(0)
  redis.call('ZREM', reserved, job_id)
  redis.call('ZREM', owned('open'), job_id)
  redis.call('UNLINK', parts)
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
  close(all_results)
end

local actions = {}

-- Returns why a job would not be made, if so: one has its idempotency key, or a limit is reached.
local function refusal(terms)
  local open = owned('open', terms.owner)
  local earlier = terms.key ~= '' and redis.call('GET', owned('key:' .. terms.key, terms.owner))
  if earlier then
    return {'earlier', earlier}
  end
  drop_expired(open, 2)
  -- Jobs of under a second are limited by their number alone, so that this stays quick.
  local seconds = 0
  if terms.seconds >= 1 then
    local long = redis.call('ZRANGE', open, 1, '+inf', 'BYSCORE', 'WITHSCORES')
    for i = 1, #long, 2 do
      seconds = seconds + long[i + 1] * redis.call('EXISTS', record_of(long[i]))
    end
  end
  -- What is already queued is compared, so that any one job can be run alone.
  if redis.call('ZCARD', open) >= terms.most_jobs or seconds >= terms.most_seconds then
    return {'too_much'}
  end
  return lack_of_room(terms.bytes, terms.budget)
end

function actions.look(terms)
  return refusal(cjson.decode(terms))
end

function actions.look_for_room(bytes, budget)
  return lack_of_room(tonumber(bytes), tonumber(budget))
end

-- For input that is written ahead of its job, and must go if that never comes.
function actions.stage(seconds)
  redis.call('EXPIRE', inputs, seconds)
  note_removal(now() + seconds * 1e6)
end

-- Follows the input and RQ's entry for the first ticket in one transaction, and takes back what is
-- not wanted of those. Returns the new record, or a refusal.
function actions.create(terms, ticket, queue_key, entry_key, ...)
  terms, ticket = cjson.decode(terms), cjson.decode(ticket)
  local time, reply = now(), refusal(terms)
  if not reply and redis.call('HLEN', inputs) ~= terms.inputs then
    reply = {'unwritten'}
  end
  if reply then
    redis.call('UNLINK', inputs)
    note_removal(time)
  else
    redis.call('HSET', record, 'owner', terms.owner, 'done', 0, 'released', 1, 'status', 'queued',
      'created_at', digits(time), ...)
    if terms.key ~= '' then
      redis.call('HSET', record, 'idempotency', terms.key)
      redis.call('SET', owned('key:' .. terms.key), job_id)
    end
    if terms.listed then
      -- Jobs expire in nearly the order of their creation, and each new one clears up to two.
      drop_expired(owned('jobs'), 2)
      redis.call('ZADD', owned('jobs'), digits(time), job_id)
    end
    drop_expired(reserved, 2)
    hold(terms.bytes)
    redis.call('ZADD', owned('open'), terms.seconds, job_id)
    count('jobs:submitted', 1)
    expire_at(time + terms.lifetime * 1e6)
    join_lane(ticket)
    reply = {'created', redis.call('HGETALL', record)}
  end
  if redis.call('HEXISTS', pending, id_of(ticket)) == 0 then
    redis.call('RPOP', queue_key)
    redis.call('DEL', entry_key)
  end
  return reply
end

-- Takes over a ticket from the pending ones of an earlier format.
function actions.adopt(ticket, old_pending, old_id)
  if redis.call('HDEL', old_pending, old_id) == 1 and is_open() then
    ticket = cjson.decode(ticket)
    ticket[OWNER] = field('owner')
    join_lane(ticket)
  end
end

-- Whether the results from a ticket's first series on are still to come.
local function is_due(ticket)
  return is_open() and redis.call('HEXISTS', results, ticket[CHUNK]) == 0
    and (tonumber(field('start:' .. ticket[CHUNK])) or 0) == ticket[START]
end

-- Returns the attempt, the record, and whether the chunk's wells are to be analysed.
function actions.claim(ticket)
  ticket = cjson.decode(ticket)
  local chunk, stays = ticket[CHUNK], leave_lane(ticket)
  -- Only the plate's summary is lacking, so the worker that saved the last chunk must have died.
  if stays and is_open() and has_all_results() then
    return {redis.call('HINCRBY', record, 'attempts:plate', 1), redis.call('HGETALL', record), 0}
  end
  if not (stays and is_due(ticket)) then
    redis.call('HDEL', pending, id_of(ticket))
    return nil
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
  return {attempt, redis.call('HGETALL', record), 1}
end

function actions.try(chunk, series)
  if not is_open() then
    return 0
  end
  redis.call('HSET', record, 'trying:' .. chunk, series)
  return 1
end

-- Takes back results that were written just before a script which finds them not wanted.
local function take_back(hash, ...)
  redis.call('HDEL', hash, ...)
  if redis.call('EXISTS', record) == 0 then
    note_removal(now())
  end
end

-- Follows an HSETNX of a chunk's results up to series `stop`, as `save` does, and has the rest wait
-- for another turn.
function actions.pause(ticket, stop)
  ticket = cjson.decode(ticket)
  local chunk, part = ticket[CHUNK], ticket[CHUNK] .. ':' .. ticket[START]
  redis.call('HDEL', pending, id_of(ticket))
  if redis.call('HSETNX', parts, 'counted:' .. part, stop) == 0 then
    return
  elseif not is_due(ticket) then
    return take_back(parts, part, 'counted:' .. part)
  end
  redis.call('PEXPIREAT', parts, digits(redis.call('PEXPIRETIME', record)))
  redis.call('HSET', record, 'start:' .. chunk, stop)
  redis.call('HDEL', record, 'attempts:' .. chunk, 'trying:' .. chunk)
  ticket[START] = tonumber(stop)
  join_lane(ticket)
end

-- Follows an HSETNX of a chunk's results in one transaction: megabytes would be slow through Lua.
-- A chunk may run more than once. Only its first results are kept and counted.
-- `size` is that of their JSON, which is `is_short` if it was not worth compressing.
-- Returns whether the plate is now due.
function actions.save(ticket_id, chunk, counts, seconds, given_up, size, is_short)
  local mark = 'counted:' .. chunk
  local is_first = redis.call('HSETNX', results, mark, size) == 1
  if is_first and not is_open() then
    take_back(results, chunk, mark, 'fits:' .. chunk, 'measures:' .. chunk)
  elseif is_first then
    redis.call('PEXPIREAT', results, digits(redis.call('PEXPIRETIME', record)))
    hold(math.max(held() - size - redis.call('HSTRLEN', results, 'fits:' .. chunk), 0))
    redis.call('HDEL', record, 'attempts:' .. chunk, 'trying:' .. chunk, 'start:' .. chunk)
    if given_up == '1' then
      redis.call('HSET', record, 'outcome', 'failed')
    end
    for name, series in pairs(cjson.decode(counts)) do
      redis.call('HINCRBY', record, 'count:' .. name, series)
      redis.call('HINCRBY', record, 'done', series)
      count(name == 'error' and 'series:error' or 'series:ok', series)
    end
    observe('fitting', tonumber(seconds))
    if has_all_results() and not field('has_plate') then
      local goes_whole = is_short == '1' and field('chunks') == '1'
      finish(field('outcome') or 'finished', goes_whole and redis.call('HGET', results, chunk))
    end
  end
  if is_open() and has_all_results() then
    return 1  -- the ticket stays pending until the plate is saved too
  end
  redis.call('HDEL', pending, ticket_id)
  return 0
end

function actions.save_plate(ticket_id, name, json)
  if is_open() then
    redis.call('HSET', results, name, json)
    finish(json == 'null' and 'failed' or field('outcome') or 'finished')
  end
  redis.call('HDEL', pending, ticket_id)
end

function actions.cancel()
  if is_open() then
    finish('canceled')
  end
end

-- Its first write frees memory, after which Redis lets a script go on even if it is full.
function actions.delete()
  if redis.call('EXISTS', record) == 0 then
    return 0
  end
  redis.call('ZREM', owned('jobs'), job_id)
  close()
  note_removal(now())
  return redis.call('UNLINK', unpack(own_keys()))
end

-- Moves an ended job to its owner's webhooks, and notes that owner among the `senders`.
function actions.sort_webhook(senders)
  local time = redis.call('ZSCORE', outbox, job_id)
  if redis.call('ZREM', outbox, job_id) == 1 and field('owner') then
    redis.call('ZADD', owned('outbox'), time, job_id)
    redis.call('SADD', senders, field('owner'))
    keep(owned('outbox'))
    keep(senders)
  end
end

-- Notes an attempt at the webhook. A status of 'pending' is tried again after `delay` seconds.
function actions.note_webhook(owner, status, delay)
  local exists = redis.call('EXISTS', record) == 1
  if exists then
    redis.call('HSET', record, 'webhook', status)
    redis.call('HINCRBY', record, 'webhook_attempts', 1)
    count('webhooks:' .. (status == 'pending' and 'retried' or status), 1)
  end
  if exists and status == 'pending' then
    redis.call('ZADD', owned('outbox', owner), 'XX', digits(now() + delay * 1e6), job_id)
  else
    redis.call('ZREM', owned('outbox', owner), job_id)
  end
end

return {actions[action](unpack(ARGV, 6)) or false, released}
