import { render } from "preact";

import { restoreLanguage } from "./i18n";
import "./styles/index.css";
import { LanguageSwitch } from "./ui/LanguageSwitch";

restoreLanguage();
const root = document.getElementById("app");
if (root) render(<LanguageSwitch />, root);
