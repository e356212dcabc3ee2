import { ReadingHistory, ReadingRoom } from "../screens/reading";
import { useStudy } from "./context";

export function Read() {
  const { key, user } = useStudy();
  return <ReadingRoom study={key} user={String(user.id)} />;
}

export function History() {
  const { key, user } = useStudy();
  return <ReadingHistory study={key} user={String(user.id)} />;
}
