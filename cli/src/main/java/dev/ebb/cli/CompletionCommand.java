package dev.ebb.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "completion", description = "Print a shell's completion script: source <(ebb completion bash).")
final class CompletionCommand implements Runnable {
    /** In lower case, as the script offers the names as they are. One script serves both. */
    enum Shell {
        bash,
        zsh
    }

    @Spec
    private CommandSpec command;

    @Parameters(paramLabel = "SHELL", description = "bash or zsh.")
    Shell shell;

    @Override
    public void run() {
        command.commandLine().getOut().print(AutoComplete.bash("ebb", Ebb.commandLine()));
    }
}
