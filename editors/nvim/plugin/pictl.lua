vim.api.nvim_create_user_command("Pictl", function()
  require("pictl").pick()
end, { desc = "Pick a live Pi and jump to it" })

vim.api.nvim_create_user_command("PictlSend", function(command)
  require("pictl").send(command)
end, { range = true, nargs = "*", desc = "Send the selection, after any words given, to a live Pi" })

vim.api.nvim_create_user_command("PictlAnswer", function()
  require("pictl").answer()
end, { desc = "Pick a Pi that asks something, and answer it" })
