from PySide6.QtWidgets import QLabel

from reprieve.mirrors.keys import Key
from tests.support import s3
from tests.ui.user import Key as Keys


def test_a_drive_with_photos_becomes_a_copy_elsewhere(start, new_session, home, other_disk):
    new_session().say("Hello")
    (other_disk / "Photos").mkdir()
    user = start()
    user.press("Safety")
    user.sees("A copy elsewhere: No")
    user.press("Add a mirror…")
    user.type(str(other_disk), into="Folder")
    user.sees(f"the mirror goes into {other_disk}/Reprieve mirror")
    assert not any("same disk" in label.text() for label in user.dialog().findChildren(QLabel))
    user.pick("Encryption key", "In a key file")
    user.press("Add the mirror")

    user.sees("Save the recovery key for “Drive”")
    secret = Key.read(home / "reprieve-key.txt").secret
    assert user.control("Recovery key").text() == secret
    user.key(Keys.Key_Escape)
    user.press("I have saved it somewhere else")
    user.press("Done")
    user.sees("A copy elsewhere: Yes")
    assert list(other_disk.glob("Reprieve mirror/*/*.tar.age"))

    user.press("Recovery key…")
    user.sees("Recovery key for “Drive”")
    user.press("Done")


def test_a_bucket_is_tested_and_added(start, new_session, rclone, monkeypatch, tmp_path):
    for name, value in s3.VARIABLES.items():  # There is no keyring here.
        monkeypatch.setenv(name, value)
    new_session().say("Hello")
    user = start()
    user.press("Safety")
    user.press("Add a mirror…")
    user.pick("Where", "bucket")
    user.pick("Provider", "Another S3 service")
    fields = {"Endpoint": rclone, "Bucket": s3.BUCKET, "Folder in the bucket": tmp_path.name}
    for name, text in (fields | {"Access key ID": s3.KEY_ID, "Secret key": "wrong"}).items():
        user.type(text, into=name)
    user.press("Test")
    user.sees("refuses the access keys")
    user.type(s3.SECRET, into="Secret key")
    user.press("Test")
    user.sees("It works")
    user.pick("Encryption key", "Do not encrypt")
    user.press("Add the mirror")
    user.sees("Nothing is waiting")
    user.sees(f"s3://{s3.BUCKET}/{tmp_path.name} at {rclone}")
    user.sees("Its server is on this computer")


def test_the_folders_of_sync_services_are_offered(start, home):
    for folder in ("Library/Mobile Documents/com~apple~CloudDocs", "Library/CloudStorage/Dropbox"):
        (home / folder).mkdir(parents=True)
    user = start()
    user.press("Safety")
    user.press("Add a mirror…")
    user.control("iCloud Drive")
    user.press("Dropbox")
    assert user.control("Folder").text() == "~/Library/CloudStorage/Dropbox/Reprieve mirror"
