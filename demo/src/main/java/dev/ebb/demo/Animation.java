package dev.ebb.demo;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** For a terminal: one board, drawn over itself. It leaves no mode set, so Ctrl-C has nothing to restore. */
final class Animation implements Screen {
    private static final String CSI = "\033[";
    private static final String CLEAR_LINE = CSI + "2K";
    // A line that wrapped would spoil the count of lines to go back up.
    private static final String WRAP_OFF = CSI + "?7l";
    private static final String WRAP_ON = CSI + "?7h";

    private final PrintWriter out;
    private final Board board;
    private int height;

    Animation(PrintWriter out, boolean colour) {
        this.out = out;
        board = new Board(colour);
    }

    @Override
    public void show(View view) {
        List<String> lines = new ArrayList<>(List.of(view.elapsed().toSeconds() + "s  " + view.scene().caption));
        lines.addAll(board.lines(view));
        draw(lines);
    }

    @Override
    public void finish(View view) {
        List<String> lines = new ArrayList<>(List.of("At the end:"));
        lines.addAll(board.lines(view));
        draw(lines);
    }

    private void draw(List<String> lines) {
        var frame = new StringBuilder(WRAP_OFF).append(height == 0 ? "" : CSI + height + "A");
        lines.forEach(line -> frame.append('\r').append(CLEAR_LINE).append(line).append('\n'));
        out.print(frame.append(CSI + "J").append(WRAP_ON));
        out.flush();
        height = lines.size();
    }
}
