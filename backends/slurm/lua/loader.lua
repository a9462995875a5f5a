-- Loads the script under test, and leads the commands that it runs to their stand-ins.
-- The driver puts SCRIPT, EXPORTS and MOVED in front of this text. Lua cannot set a variable of the
-- environment, and Slurm does not give every hook the same one.

local function redirected(command)
  for path, stand_in in pairs(MOVED) do
    local whole_path = "%f[%w_./-]" .. path:gsub("%p", "%%%0") .. "%f[^%w_./-]"
    command = command:gsub(whole_path, function() return stand_in end)
  end
  return EXPORTS .. command
end

local popen, execute = io.popen, os.execute
io.popen = function(command, mode) return popen(redirected(command), mode or "r") end
os.execute = function(command) return execute(command and redirected(command)) end

-- As Slurm loads it, so that no script passes here that would not load at its site.
local chunk, complaint = loadfile(SCRIPT)
return (chunk or error(complaint, 0))()
