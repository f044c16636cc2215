#!/bin/sh
# The tmux plugin, for TPM, which runs each *.tmux file at a repository's root and hides its output.
failure=$(pictl tmux --load 2>&1) && exit
# tmux would expand a format in the text.
tmux display-message "pictl's plugin did not load: $(printf %s "$failure" | sed 's/#/##/g; s/%/%%/g')"
exit 1
