// Loads the dashboard, and leaves it the keys that it has a use for.

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether it zooms, chooses a screen, or presents a lesson
 */
function isTheDashboards(event) {
    if (event.ctrlKey || event.metaKey) {
        return /^[-+=0-6]$/.test(event.key);
    }
    return event.key === "F5" && location.hash.includes("/");
}

addEventListener("keydown", (event) => isTheDashboards(event) && event.preventDefault(), { capture: true });

try {
    /** @type {{ default: () => Promise<unknown> }} */
    const { default: start } = await import(new URL("hashgrove.js", import.meta.url).href);
    await start();
} catch (cause) {
    document.getElementById("status")?.replaceChildren(`It could not be loaded: ${cause}`);
}
