package dev.ebb.operator.admin.migrate;

/** Why a rule, or a dependency of one, can't be converted. */
final class NotConvertible extends RuntimeException {
    NotConvertible(String reason) {
        super(reason, null, false, false);
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
