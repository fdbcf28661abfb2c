from search.models.accounts import Actor, Owned, User
from search.models.collections import Collection, Document, QrelSet, Topic, TopicSet
from search.models.indices import ArrayPart, IndexVersion, PostingBlock
from search.models.jobs import Job
from search.models.sessions import Event, Judgment, Round, SearchSession

__all__ = [
    "Actor",
    "ArrayPart",
    "Collection",
    "Document",
    "Event",
    "IndexVersion",
    "Job",
    "Judgment",
    "Owned",
    "PostingBlock",
    "QrelSet",
    "Round",
    "SearchSession",
    "Topic",
    "TopicSet",
    "User",
]
