import type { Schemas } from "../../api";
import { Table } from "../../ui/Section";

/** Pictures, a table and notes, as the server has worded them for the printout too. */
export function Block({ block }: { block: Schemas["Block"] }) {
  return (
    <>
      {block.pictures.length > 0 && (
        <div class={`analysis-pictures ${block.key}`}>
          {block.pictures.map(({ address, caption }) => (
            <figure key={caption}>
              <img src={address} alt="" />
              <figcaption class="hint">{caption}</figcaption>
            </figure>
          ))}
        </div>
      )}
      {block.rows.length > 0 && (
        <Table label={block.heading} headings={block.headings}>
          {block.rows.map(([name, ...cells], row) => (
            <tr key={row} class={`analysis-row ${block.key}`}>
              <th scope="row">{name?.text}</th>
              {cells.map(({ text, swatch }, column) => (
                <td key={column}>
                  {swatch && <span class="analysis-swatch" style={{ background: swatch }} />}
                  {text}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
      {block.notes.map((note) => (
        <p key={note} class="hint">
          {note}
        </p>
      ))}
    </>
  );
}
