package dev.ebb.controller.migrate;

/** Why a rule, or a dependency of one, can't be converted. */
final class Skipped extends RuntimeException {
    Skipped(String reason) {
        super(reason, null, false, false);
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
