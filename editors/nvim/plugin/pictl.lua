vim.api.nvim_create_user_command("Pictl", function()
  require("pictl").act("jump")
end, { desc = "Pick a live agent and jump to it" })

vim.api.nvim_create_user_command("PictlDo", function(command)
  require("pictl").act(command.fargs[1])
end, { nargs = "?", desc = "Pick a live agent, and then any of its actions, or do the one that is named" })

-- A command is not told how its range was written, so this keeps the line that is being run.
local typed ---@type string?
vim.api.nvim_create_autocmd("CmdlineLeave", {
  group = vim.api.nvim_create_augroup("pictl.typed", {}),
  pattern = ":",
  callback = function()
    typed = vim.fn.getcmdline()
    vim.schedule(function()
      typed = nil
    end)
  end,
})

vim.api.nvim_create_user_command("PictlSend", function(command)
  require("pictl").send(vim.tbl_extend("force", command, { typed = typed }))
end, { range = true, nargs = "*", desc = "Send the selection, after any words given, to a live agent" })

vim.api.nvim_create_user_command("PictlAnswer", function()
  require("pictl").act("answer")
end, { desc = "Pick an agent that asks something, and answer it" })

vim.api.nvim_create_user_command("PictlNew", function(command)
  require("pictl").new(command)
end, { nargs = "*", desc = "Start an agent, with options such as -w BRANCH and then a prompt" })

vim.api.nvim_create_user_command("PictlWait", function()
  require("pictl").act("wait")
end, { desc = "Pick an agent, and be told when it is done or asks something" })

vim.api.nvim_create_user_command("PictlDiff", function()
  require("pictl").act("diff")
end, { desc = "Pick an agent, and show all that it changed" })

vim.api.nvim_create_user_command("PictlReview", function(command)
  require("pictl").review(command)
end, { nargs = "?", desc = "Pick an agent, or name one or a task, and review its work in a terminal" })

vim.api.nvim_create_user_command("PictlRename", function(command)
  require("pictl").act("rename", { name = command.args })
end, { nargs = "+", desc = "Pick an agent, and give it this name" })

vim.api.nvim_create_user_command("PictlClose", function(command)
  require("pictl").close(command)
end, {
  bang = true,
  nargs = "?",
  complete = function()
    return { "worktree" }
  end,
  desc = "Pick an agent and close it; with `worktree`, remove that too",
})

vim.api.nvim_create_user_command("PictlTasks", function(command)
  require("pictl.tasks").pick(command.fargs[1])
end, { nargs = "?", desc = "Pick a task, and then any of its actions, or do the one that is named" })

vim.api.nvim_create_user_command("PictlHistory", function()
  require("pictl.tasks").history()
end, { desc = "Show what has finished, failed, died or landed, with its cost" })
