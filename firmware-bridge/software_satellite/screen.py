"""The server's messages that are only shown."""

from typing import Any

from software_satellite.record import Crash, Record

FACES = {
    *("neutral", "happy", "laughing", "funny", "sad", "angry", "crying", "loving", "embarrassed"),
    *("surprised", "shocked", "thinking", "winking", "cool", "relaxed", "delicious", "kissy"),
    *("confident", "sleepy", "silly", "confused"),
}


class Screen:
    def __init__(self, record: Record) -> None:
        self.face = "neutral"
        self._record = record

    def show(self, message: dict[str, Any]) -> None:
        match message:
            case {"type": "tts", "state": "sentence_start", "text": str(text)}:
                self._record.add("subtitle", text)
            case {"type": "stt", "text": str(text)}:
                self._record.add("stt", text)
            case {"type": "llm", "emotion": str(face)}:
                self._set_face(face)
            case {"type": "alert", "status": str(), "message": str(text), "emotion": str(face)}:
                self._record.add("alert", text)
                self._set_face(face)
            case {"type": "alert"}:
                raise Crash("an alert needs status, message and emotion, all strings")

    def _set_face(self, face: str) -> None:
        if face in FACES:
            self.face = face
            self._record.add("face", face)
        else:
            self._record.add("note", f"unknown face {face!r}")
