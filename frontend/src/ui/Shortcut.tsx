/** A control's key, printed on it. It is no part of the control's name, and a touch screen leaves it out. */
export function Shortcut({ name }: { name: string }) {
  return (
    <kbd class="shortcut" aria-hidden="true">
      {name}
    </kbd>
  );
}
