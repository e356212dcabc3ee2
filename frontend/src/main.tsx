import "./styles/index.css";

import { render } from "preact";

import { restoreLanguage } from "./i18n";
import { App } from "./shell/App";

restoreLanguage();
const root = document.getElementById("app");
if (root) render(<App />, root);
