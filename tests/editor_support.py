"""An editor for the tests: pytest-lsp's client, with the capabilities of VS Code."""

import asyncio
import re
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.uris import from_fs_path
from pytest_lsp import client_capabilities, make_test_lsp_client
from support import COMMAND

PATIENCE_SECONDS = 60


class Editor:
    def __init__(self, client, root):
        self.client = client
        self.root = root
        self.texts = {}
        self._version = 0
        self._answered = {}
        client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._receive

    def uri(self, name):
        return from_fs_path(str(self.root / name))

    def shown(self, name):
        return list(self.client.diagnostics.get(self.uri(name), ()))

    async def type(self, name, text):
        """Opens the file if need be, and returns the diagnostics for this text."""
        self._version += 1
        uri = self.uri(name)
        if name in self.texts:
            document = types.VersionedTextDocumentIdentifier(self._version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(uri, "cpp", self._version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        await self.until(lambda: self._answered.get(uri) == self._version)
        # Its answer follows the diagnostics of all other files.
        await self.hover(name, 0)
        return self.shown(name)

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self._identifier(name)))

    def change_folders(self, added=(), removed=()):
        folders = [[types.WorkspaceFolder(self.uri(name), name) for name in names] for names in (added, removed)]
        event = types.WorkspaceFoldersChangeEvent(*folders)
        self.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))

    async def hover(self, name, line):
        parameters = types.HoverParams(self._identifier(name), types.Position(line, 3))
        answer = await self.client.text_document_hover_async(parameters)
        return answer and answer.contents.value

    async def actions(self, name, line):
        place = types.Range(types.Position(line, 0), types.Position(line, 0))
        parameters = types.CodeActionParams(self._identifier(name), place, types.CodeActionContext(self.shown(name)))
        return await self.client.text_document_code_action_async(parameters)

    def after(self, name, action):
        """The text, with the action's edits."""
        lines = [line.encode("utf-16-le") for line in re.findall(r".*\n|.+", self.texts[name])]
        units = b"".join(lines)
        for edit in sorted(action.edit.changes[self.uri(name)], key=lambda each: each.range.start, reverse=True):
            start, end = (
                sum(map(len, lines[: at.line])) + 2 * at.character for at in (edit.range.start, edit.range.end)
            )
            units = units[:start] + edit.new_text.encode("utf-16-le") + units[end:]
        return units.decode("utf-16-le")

    async def until(self, holds):
        for _ in range(PATIENCE_SECONDS * 200):
            if holds():
                return
            await asyncio.sleep(0.005)
        raise AssertionError(f"it never came to hold: {self.client.diagnostics}")

    def _identifier(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def _receive(self, parameters):
        self.client.diagnostics[parameters.uri] = parameters.diagnostics
        self._answered[parameters.uri] = parameters.version


@asynccontextmanager
async def editor_in(root):
    client = make_test_lsp_client()
    await client.start_io(*COMMAND, "server", cwd=root.parent)
    editor = Editor(client, root)
    capabilities = client_capabilities("visual-studio-code")
    await client.initialize_session(types.InitializeParams(capabilities, root_uri=from_fs_path(str(root))))
    try:
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()
