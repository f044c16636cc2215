# Resumes the Pi that was in this pane before a restart. In config.fish: pictl hook fish | source
# The command is entered as if typed, so that it is an ordinary job and Ctrl+Z works.
if status is-interactive; and test -n "$TMUX_PANE$REX_BLOCK"
    function __pictl_resume --on-event fish_prompt
        functions --erase __pictl_resume
        set --local key (command pictl restore --which-here $fish_pid 2>/dev/null)
        test -n "$key"; or return 0
        commandline --replace " eval (command pictl restore --here "(string escape -- $key)" --unattended --script | string collect)"
        # Not `commandline -f execute`: that overtakes fish 4's questions to the terminal, and it crashes later.
        test -n "$TMUX_PANE"; and command tmux send-keys -t $TMUX_PANE Enter
    end
end
