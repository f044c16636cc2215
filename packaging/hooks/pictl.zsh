# Resumes the agent that was in this pane before a restart. In ~/.zshrc: eval "$(pictl hook zsh)"
# The command is entered as if typed, so that it is an ordinary job and Ctrl+Z works.
if [[ -o interactive && -n ${TMUX_PANE-}${REX_BLOCK-} ]]; then
    __pictl_resume() {
        add-zle-hook-widget -d line-init __pictl_resume
        local key=$(command pictl restore --which-here $$ 2>/dev/null)
        [[ -n $key ]] || return 0
        BUFFER=" ( eval \"\$(command pictl restore --here ${(q)key} --unattended --script)\" )"
        zle accept-line
    }
    autoload -Uz add-zle-hook-widget
    zmodload zsh/zle && add-zle-hook-widget line-init __pictl_resume
fi
