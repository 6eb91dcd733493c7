// Starts each part of the page, and then tells them all what the address assumes.

import {startAnswers} from "./answers.js";
import {announce} from "./assumptions.js";
import {startCircuit} from "./circuit.js";
import {startLists} from "./lists.js";
import {byId} from "./page.js";

// The server has set a cookie in the token's place, so the address can be shown and bookmarked.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);

const log = await (await fetch("/api/log")).json();
document.title = `${log.name} · whenwhy`;
byId("name").textContent = log.name;
byId("size").textContent = log.size;
byId("thresholds").hidden = !log.has_thresholds;

startAnswers(log);
startLists(log);
startCircuit();
announce();
