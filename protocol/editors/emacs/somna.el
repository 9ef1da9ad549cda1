;;; somna.el --- Somna's memories in Emacs  -*- lexical-binding: t -*-

;; Eglot runs one server to a buffer, so this serves the modes that have no other.
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '((prog-mode text-mode) . ("somna" "lsp")) t))

;; lsp-mode can run it beside a language's own server.
(with-eval-after-load 'lsp-mode
  (lsp-register-client
   (make-lsp-client :server-id 'somna
                    :new-connection (lsp-stdio-connection '("somna" "lsp"))
                    :activation-fn (lambda (_file _mode) t)
                    :add-on? t)))
