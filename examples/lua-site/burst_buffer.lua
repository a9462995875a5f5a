-- A site's script for Slurm 24.05 or later. Its storage has a command of its own, flashctl, which
-- copies in the background. Slurm polls until a copy has ended.

local FLASHCTL = "/opt/flash/bin/flashctl"

-- Slurm supplies every argument, and has checked the pool's name against slurm_bb_pools.
local function flashctl(...)
  local pipe = io.popen(FLASHCTL .. " '" .. table.concat({...}, "' '") .. "' 2>&1; echo \" $?\"")
  local output, status = pipe:read("*a"):match("^(.-)%s* (%d+)\n$")
  pipe:close()
  return status == "0" and slurm.SUCCESS or slurm.ERROR, output
end

local function poll(job)
  local status, output = flashctl("progress", job)
  return status, output == "copying" and slurm.SLURM_BB_BUSY or output
end

function slurm_bb_pools() return flashctl("pools") end
function slurm_bb_job_process(script) return flashctl("check", script) end

function slurm_bb_setup(job, uid, gid, pool, size)
  return flashctl("create", job, uid, gid, pool, size)
end

function slurm_bb_data_in(job) return flashctl("copy", job, "in") end
slurm_bb_test_data_in = poll
function slurm_bb_real_size() return slurm.SUCCESS end
function slurm_bb_paths(job, _, file) return flashctl("environment", job, file) end
function slurm_bb_pre_run(job) return flashctl("attach", job) end
function slurm_bb_post_run(job) return flashctl("detach", job) end
function slurm_bb_data_out(job) return flashctl("copy", job, "out") end
slurm_bb_test_data_out = poll

function slurm_bb_job_teardown(job, _, hurry)
  return flashctl("delete", job, hurry == "true" and "force" or "flush")
end

function slurm_bb_get_status() return flashctl("pools") end
