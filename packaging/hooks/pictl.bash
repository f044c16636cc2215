# Resumes the agent that was in this pane before a restart. In ~/.bashrc: eval "$(pictl hook bash)"
# It waits for the first prompt, because job control is off while start-up files run.
if [[ $- == *i* && -n ${TMUX_PANE-}${REX_BLOCK-} ]]; then
    __pictl_resume() {
        local status=$? key
        if [[ -z ${__pictl_asked-} ]]; then
            __pictl_asked=1
            key=$(command pictl restore --which-here $$ 2>/dev/null)
            [[ -z $key ]] || (eval "$(command pictl restore --here "$key" --unattended --script)")
        fi
        return "$status"
    }
    PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}__pictl_resume
fi
