-- Run by test_editors.py, in a project whose fares.py has a memory of `compute_fare`.
local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 20), "Timed out waiting for " .. what)
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

require("somna").setup()
vim.cmd.edit("fares.py")
local code = vim.api.nvim_get_current_buf()
wait_for("the server", function() return vim.lsp.get_clients({ bufnr = code })[1] ~= nil end)

vim.api.nvim_win_set_cursor(0, { 4, 6 })
vim.lsp.buf.hover()
wait_for("the hover", function() return vim.b[code].lsp_floating_preview ~= nil end)
local hover = text_of(vim.api.nvim_win_get_buf(vim.b[code].lsp_floating_preview))
assert(hover:find("charges 20 cents", 1, true), hover)

assert(#vim.diagnostic.get(code) == 0)
vim.cmd("5s/20/25/")
wait_for("the diagnostic", function() return #vim.diagnostic.get(code) == 1 end)
local stale = vim.diagnostic.get(code)[1]
assert(stale.lnum == 3 and stale.message:find("now has `25`", 1, true), vim.inspect(stale))
vim.cmd.undo()
wait_for("it to go", function() return #vim.diagnostic.get(code) == 0 end)

local said
vim.lsp.handlers["window/showMessage"] = function(_, params) said = params.message end
vim.cmd("9,10SomnaRemember Ledger rows hold euros.")
wait_for("the write", function() return said ~= nil end)

vim.ui.select = function(items, options, choose)
  assert(options.format_item(items[1]) == "Ledger rows hold euros.")
  choose(items[1])
end
vim.cmd.cd("..") -- The page must stay with its project.
vim.cmd("SomnaRecall what do ledger rows hold?")
wait_for("the page", function() return text_of(0):find("@ fares.py::Ledger.get", 1, true) ~= nil end)
wait_for("its server", function() return vim.lsp.get_clients({ bufnr = 0 })[1] ~= nil end)
assert(#vim.lsp.get_clients() == 1)

vim.cmd.edit("repo/notes.md")
wait_for("completion", function() return vim.bo.omnifunc:find("lsp") ~= nil end)
