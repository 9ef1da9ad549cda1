-- Somna for Neovim 0.11 and later: attach `somna lsp`, recall, and remember.
local M = {}

local config = { cmd = { "somna", "lsp" }, lenses = true }

local last_root -- Of the last command. A memory's page lies in no project, and stays with that one.

local function complain(text)
  vim.notify("Somna: " .. text, vim.log.levels.ERROR)
end

--- Start the server for a buffer's project, or reuse it.
local function attach(buffer)
  local name = vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_name(buffer)
  local is_file = name and vim.bo[buffer].buftype == "" and not name:match("^%a+://")
  if not is_file or vim.fn.executable(config.cmd[1]) == 0 then
    return nil
  end
  local is_page = name:match("somna%-[%w_]+[/\\][%w+-]+%.md$")
  local root = is_page and last_root or vim.fs.root(buffer, { ".somna", ".git" })
  local id = vim.lsp.start({
    name = "somna",
    cmd = config.cmd,
    root_dir = root or vim.fn.getcwd(),
  }, { bufnr = buffer })
  return id and vim.lsp.get_client_by_id(id)
end

local function request(method, params, on_result)
  local client = attach(vim.api.nvim_get_current_buf()) or vim.lsp.get_clients({ name = "somna" })[1]
  if not client then
    return complain(("`%s` is not installed, or this buffer is no file."):format(config.cmd[1]))
  end
  if not vim.wait(10000, function() return client.initialized end) then
    return complain("the server did not start; see :checkhealth vim.lsp.")
  end
  client:request(method, params, function(error, result)
    if error then
      complain(error.message)
    elseif on_result then
      on_result(result, client)
    end
  end)
end

local function run(command, arguments)
  request("workspace/executeCommand", { command = "somna." .. command, arguments = { arguments } })
end

local function ask(prompt, given, on_answer)
  if given and given ~= "" then
    return on_answer(given)
  end
  vim.ui.input({ prompt = prompt }, function(answer)
    if answer then
      on_answer(answer)
    end
  end)
end

local function describe(hit)
  local memory, marks = hit.memory, ""
  for _, mark in ipairs({
    { "weak", hit.weak },
    { "stale", memory.stale },
    { "doubted", #memory.doubts > 0 and not memory.stale },
    { "conflict", #memory.conflicts > 0 },
  }) do
    marks = marks .. (mark[2] and "[" .. mark[1] .. "] " or "")
  end
  return marks .. vim.fn.strcharpart((memory.text:gsub("[%s%c]+", " ")), 0, 160)
end

--- Pick among the memories that answer a question, and open the one chosen.
function M.recall(query)
  ask("Recall: ", query, function(question)
    request("memory/recall", { query = question }, function(result)
      if #result.hits == 0 then
        return vim.notify("Somna: nothing found.")
      end
      vim.ui.select(result.hits, { prompt = "Memories", format_item = describe }, function(hit)
        if hit then
          run("show", { ids = { hit.memory.id } })
        end
      end)
    end)
  end)
end

--- Remember a text. With lines, it is about their code, and an empty text stores the lines.
function M.remember(text, first, last)
  local uri = vim.api.nvim_buf_get_name(0) ~= "" and vim.uri_from_bufnr(0) or nil
  local range = first and {
    start = { line = first - 1, character = 0 },
    ["end"] = { line = last, character = 0 },
  }
  ask(range and "Remember about this (empty: the selection itself): " or "Remember: ", text, function(said)
    run("remember", { uri = uri, range = range, text = said ~= "" and said or nil })
  end)
end

local function show_lenses(buffer)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  vim.lsp.codelens.refresh({ bufnr = buffer })
  vim.api.nvim_create_autocmd({ "BufEnter", "InsertLeave", "TextChanged" }, {
    buffer = buffer,
    callback = function() vim.lsp.codelens.refresh({ bufnr = buffer }) end,
  })
end

--- Options: `cmd`, the server's command; `lenses`, whether to show code lenses.
function M.setup(options)
  config = vim.tbl_extend("force", config, options or {})
  local group = vim.api.nvim_create_augroup("somna", {})
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
    group = group,
    -- After the file type's own settings, which would take over completion.
    callback = vim.schedule_wrap(function(event) attach(event.buf) end),
  })
  vim.api.nvim_create_autocmd("LspRequest", {
    group = group,
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if client and client.name == "somna" and event.data.request.method == "workspace/executeCommand" then
        last_root = client.root_dir
      end
    end,
  })
  vim.api.nvim_create_autocmd("LspAttach", {
    group = group,
    callback = function(event)
      if config.lenses and vim.lsp.get_client_by_id(event.data.client_id).name == "somna" then
        show_lenses(event.buf)
      end
    end,
  })
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_name(buffer) ~= "" then
      attach(buffer)
    end
  end
end

return M
