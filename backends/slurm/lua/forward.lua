-- A burst_buffer.lua that forwards each hook to dw_wlm_cli, and keeps no state.
-- Slurm 23.02 appended parameters to the hooks, so those are nil in older releases.

local function quoted(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

-- Lua 5.1's popen gives no exit status, and slurmctld may reap the child. So the shell prints it.
local function run(words)
  for at, word in ipairs(words) do words[at] = quoted(word) end
  local pipe = assert(io.popen(table.concat(words, " ") .. " 2>&1; printf ' %d' $?"))
  local output, status = pipe:read("*a"):match("^(.-)%s* (%d+)$")
  pipe:close()
  return tonumber(status), output
end

-- The two messages are how a scenario asks for a mistake that sites' scripts make: see the
-- capability `hooks`. A hook may also fail with no text, as this one does when its call is silent.
local function call(name, ...)
  local status, output = run({"dw_wlm_cli", "--function", name, ...})
  if status == 0 then return slurm.SUCCESS, output end
  if output == "hook: raise" then error("a scenario broke " .. name) end
  if output == "hook: return nonsense" then return true end
  if output == "" then return slurm.ERROR end
  return slurm.ERROR, output
end

local function about_job(name)
  return function(job, script) return call(name, "--token", job, "--job", script) end
end

slurm_bb_data_in = about_job("data_in")
slurm_bb_post_run = about_job("post_run")
slurm_bb_data_out = about_job("data_out")

-- Staging has ended when its call returns, so there is nothing to poll.
function slurm_bb_test_data_in() return slurm.SUCCESS end
function slurm_bb_test_data_out() return slurm.SUCCESS end

function slurm_bb_pools()
  local status, listing = call("pools")
  if status ~= slurm.SUCCESS then return status end
  -- An older DataWarp prints Python 2's repr, and Slurm reads only JSON here.
  return status, (listing:gsub("u'(.-)'", '"%1"'))
end

function slurm_bb_job_process(script)
  return call("job_process", "--job", script)
end

function slurm_bb_setup(job, uid, gid, pool, size, script)
  return call("setup", "--token", job, "--job", script, "--caller", "SLURM",
    "--user", uid, "--groupid", gid, "--capacity", pool .. ":" .. size)
end

-- An error here would hold the job, and the size is only for Slurm's accounts.
function slurm_bb_real_size(job)
  local status, answer = run({"dw_wlm_cli", "--function", "real_size", "--token", job})
  return slurm.SUCCESS, status == 0 and (answer:match('"capacity": (%d+)') or answer) or ""
end

function slurm_bb_paths(job, script, file)
  return call("paths", "--token", job, "--job", script, "--pathfile", file)
end

function slurm_bb_pre_run(job, script, _, _, info)
  if not info then return call("pre_run", "--token", job, "--job", script) end
  local nodes = script .. ".nodes"
  run({"sh", "-c", 'scontrol show hostnames "$0" > "$1"', info.nodes, nodes})
  return call("pre_run", "--token", job, "--job", script, "--nodehostnamefile", nodes)
end

function slurm_bb_job_teardown(job, script, hurry)
  local words = {"--token", job, "--job", script, hurry == "true" and "--hurry" or nil}
  local status, output = call("teardown", (table.unpack or unpack)(words))
  if not output then return status end
  return output:find("No matching session") and slurm.SUCCESS or status, output
end

function slurm_bb_get_status()
  return slurm.SUCCESS, (select(2, run({"dwstat", "most"})))
end
