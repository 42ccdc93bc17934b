"""A Chinese session on Windows that wrongly claims that its tests pass."""

from sessions_app.demo.builder import DshLog, bash, edit, read
from sessions_app.lib.durations import HOUR, MINUTE


def logs(now: int) -> list[DshLog]:
    log = DshLog("demo-inventory", cwd="D:\\项目\\仓库管理", at=now - 27 * HOUR)
    log.turn("并发下单时库存会变成负数，帮我查一下原因并修复。").title("修复库存超卖")
    old = "if item.count >= wanted:\n    item.count -= wanted\n    item.save()"
    new = "enough = Item.objects.filter(pk=item.pk, count__gte=wanted)\n"
    new += "if not enough.update(count=F('count') - wanted):\n    raise OutOfStock(item)"
    log.step(read("stock/reserve.py", old), think="让我先看扣减库存的代码。如果是先读后写，两个请求会读到同一个数。")
    log.step(
        bash(
            "pytest tests/test_stock.py",
            "FAILED test_concurrent_orders - assert -3 >= 0\n1 failed, 5 passed",
            1,
            ms=6400,
        )
    )
    log.step(
        edit("stock/reserve.py", old, new),
        think="可以加行锁。等等，其实一条带条件的 UPDATE 就够了，数据库会保证原子性，也不用长事务。",
    )
    log.step(say="原因是先读后写：两个请求读到同一个库存数。现在改成一条带条件的 `UPDATE`，所有测试都通过了。").end()
    log.wait(20 * MINUTE).turn("再给后台加一个低库存提醒。").begin_step().wait(900)
    log.end("error", error={"message": "Insufficient Balance", "code": "QUOTA", "status": 402})
    return [log]
