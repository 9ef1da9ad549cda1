vim.api.nvim_create_user_command("SomnaRecall", function(call)
  require("somna").recall(call.args)
end, { nargs = "?", desc = "Find memories" })

vim.api.nvim_create_user_command("SomnaRemember", function(call)
  require("somna").remember(call.args, call.range > 0 and call.line1 or nil, call.line2)
end, { nargs = "?", range = true, desc = "Remember a text, about the selected code" })
