import "./history.css";
import "./reading.css";

export { ReadingHistory } from "./ReadingHistory";
export { ReadingRoom } from "./ReadingRoom";
