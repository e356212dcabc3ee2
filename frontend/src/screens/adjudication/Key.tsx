/** A button's shortcut. It stays out of the button's name, and off screens without a keyboard. */
export function Key({ name }: { name: string }) {
  return (
    <kbd class="ruling-key" aria-hidden="true">
      {name}
    </kbd>
  );
}
