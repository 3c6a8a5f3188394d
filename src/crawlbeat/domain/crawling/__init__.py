"""What a crawl asks for, and what it learns of each page. It fetches nothing."""
