package dev.ebb.api.rule;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.CaseFormat;

/** Where a rule's workloads stand. */
public enum Phase {
    @JsonProperty("Awake")
    AWAKE,
    @JsonProperty("Stopping")
    STOPPING,
    @JsonProperty("Asleep")
    ASLEEP,

    /** A phase that is not known is taken as this one, which restores. */
    @JsonEnumDefaultValue
    @JsonProperty("Waking")
    WAKING;

    /** As in a status. */
    public String text() {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name());
    }
}
