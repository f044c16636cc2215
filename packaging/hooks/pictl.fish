# Resumes the agent that was in this pane before a restart. In config.fish: pictl hook fish | source
# The agent is not started in the handler, because it would be no ordinary job there and Ctrl+Z would not work.
if status is-interactive; and test -n "$TMUX_PANE$REX_BLOCK"
    function __pictl_resume --on-event fish_prompt
        functions --erase __pictl_resume
        set --local key (command pictl restore --which-here $fish_pid 2>/dev/null)
        test -n "$key"; or return 0
        set --local line "eval (command pictl restore --here "(string escape -- $key)" --unattended --script | string collect)"
        # Not `commandline -f execute`: that overtakes fish 4's questions to the terminal, and it crashes later.
        if test -n "$TMUX_PANE"
            commandline --replace " $line"
            command tmux send-keys -t $TMUX_PANE Enter
        else
            # Nothing can press Enter here. So fish starts anew, and runs the line after its start-up files.
            set --local fish (status fish-path)
            exec $fish (status is-login; and echo --login) --interactive --init-command "
                functions --erase __pictl_resume
                status job-control full
                $line
                status job-control interactive
                functions --query __pictl_undo; and __pictl_undo"
        end
    end
end
