import uuid

from django.db import models

from search.models.collections import Collection, Document


class IndexVersion(models.Model):
    """An immutable index. A row that refers to it with `on_delete=PROTECT` keeps its data."""

    class State(models.TextChoices):
        BUILDING = "building"
        READY = "ready"
        PRUNED = "pruned"  # only the recipe is left, from which it can be built again

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    uuid = models.UUIDField(default=uuid.uuid4, unique=True)  # names it in local caches
    state = models.CharField(max_length=10, choices=State, default=State.BUILDING)
    created = models.DateTimeField(auto_now_add=True)

    revision = models.PositiveIntegerField()
    stemmer = models.CharField(max_length=20)  # its version
    format = models.PositiveSmallIntegerField()

    document_count = models.PositiveIntegerField(default=0)
    term_count = models.PositiveIntegerField(default=0)
    posting_count = models.PositiveBigIntegerField(default=0)
    token_count = models.PositiveBigIntegerField(default=0)
    analysis = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "number"], name="one_version_per_number")
        ]

    def __str__(self) -> str:
        return f"version {self.number}"

    def documents(self) -> models.QuerySet[Document]:
        return Document.at(self.collection_id, self.revision)


class PostingBlock(models.Model):
    """The postings of a run of terms: about 1 MB of packed arrays."""

    version = models.ForeignKey(IndexVersion, models.CASCADE, related_name="posting_blocks")
    number = models.PositiveIntegerField()
    first_term = models.TextField()
    last_term = models.TextField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "number"], name="one_block_per_number")
        ]

    def __str__(self) -> str:
        return f"{self.first_term} to {self.last_term}"


class ArrayPart(models.Model):
    """1 MB of a version's other arrays: its document ids, or costly derived data."""

    version = models.ForeignKey(IndexVersion, models.CASCADE, related_name="array_parts")
    key = models.CharField(max_length=255)  # the kind of data, and its parameters
    remaining = models.PositiveIntegerField()  # parts after this one; the data is whole at 0
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "key", "remaining"], name="one_array_part")
        ]

    def __str__(self) -> str:
        return self.key
