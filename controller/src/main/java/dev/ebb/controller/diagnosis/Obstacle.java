package dev.ebb.controller.diagnosis;

import dev.ebb.api.rule.SpecChange;
import dev.ebb.v1.Diagnosis;
import java.util.Optional;

/** See {@code Diagnosis.Obstacle} in application.proto. */
record Obstacle(String reason, String evidence, Optional<SpecChange> cure, String risk, boolean inPatch) {
    static Obstacle cured(String reason, String evidence, SpecChange cure, String risk) {
        return new Obstacle(reason, evidence, Optional.of(cure), risk, true);
    }

    /** One that no field of the rule cures. */
    static Obstacle of(String reason, String evidence) {
        return new Obstacle(reason, evidence, Optional.empty(), "", false);
    }

    Diagnosis.Obstacle proto() {
        return Diagnosis.Obstacle.newBuilder()
                .setReason(reason)
                .setEvidence(evidence)
                .setCure(cure.map(SpecChange::text).orElse(""))
                .setRisk(risk)
                .setInPatch(inPatch && cure.isPresent())
                .build();
    }
}
