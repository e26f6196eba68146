package dev.ebb.kube.json;

import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/** Has a record that is absent, and marked {@code Nulls.AS_EMPTY}, read as {@code {}} would. Jackson would fill it with nulls. */
final class EmptyRecords extends ValueDeserializerModifier {
    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier type, ValueDeserializer<?> usual) {
        return type.isRecordType() ? new Reader(usual) : usual;
    }

    private static final class Reader extends DelegatingDeserializer {
        Reader(ValueDeserializer<?> usual) {
            super(usual);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> usual) {
            return new Reader(usual);
        }

        @Override
        public Object getEmptyValue(DeserializationContext context) {
            return context.readTreeAsValue(context.getNodeFactory().objectNode(), handledType());
        }
    }
}
