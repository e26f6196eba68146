package dev.ebb.controller;

/** Figures that have a row in the store. */
abstract class Stored extends Figures {
    final long id;

    /** Whether it is listed in a {@link Sheet}, to be written. */
    boolean listed;

    boolean removed;

    /** Only the store's thread reads or writes this. */
    boolean hasRow;

    Stored(long id) {
        this.id = id;
    }
}
