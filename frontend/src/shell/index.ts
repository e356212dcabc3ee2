export { type Question, useStudy } from "./context";
export { READERS, type Role, ROLES, STAFF } from "./roles";
export { useTitle } from "./title";
