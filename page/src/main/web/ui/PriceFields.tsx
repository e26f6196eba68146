import { isPrice } from "../model/view";
import { usePage } from "./context";

/** They override the cluster's prices, in this view alone. */
export function PriceFields() {
  return (
    <div class="prices">
      <Price id="cpuPrice" label="Price of a CPU hour" />
      <Price id="memoryPrice" label="of a GiB hour" />
    </div>
  );
}

function Price({ id, label }: { id: "cpuPrice" | "memoryPrice"; label: string }) {
  const { view, go } = usePage();
  const set = (field: HTMLInputElement) => {
    const price = field.value.trim();
    field.setCustomValidity(price === "" || isPrice(price) ? "" : "A price is a number such as 0.03.");
    if (field.reportValidity()) go({ [id]: price });
  };
  return (
    <label>
      {label}
      <input
        id={id}
        key={view[id]}
        size={6}
        inputMode="decimal"
        placeholder="as set"
        defaultValue={view[id]}
        onChange={(event) => set(event.currentTarget)}
      />
    </label>
  );
}
