package dev.ebb.controller.totals;

import java.util.List;

/** What an account's amounts are of. Stored totals have these names. */
public enum Category {
    IN_USE,
    OVERSIZED,
    IDLE,
    SLEEP,
    RIGHT_SIZING,
    WAKER,
    DRY_RUN,
    /** This and the following are a pool's. */
    CAPACITY,
    REQUESTED,
    USED,
    /** The capacity of the nodes that state their own prices. */
    PRICED_CAPACITY,
    /** The money that they state for it. */
    STATED_PRICE;

    public static final List<Category> COSTS = List.of(IN_USE, OVERSIZED, IDLE);
    public static final List<Category> SAVINGS = List.of(SLEEP, RIGHT_SIZING, WAKER, DRY_RUN);
}
