#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Lockstep.Netcode.Interop
{
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    unsafe delegate byte CommandFunction(IntPtr match, NativeCall* call);

    /// <summary>A host that presents a game in C# to the library, as an `ls_game`.</summary>
    sealed unsafe class Host<TMatch> : Host where TMatch : class, IMatch
    {
        readonly Arena arena = new Arena();
        readonly List<Callback> commands = new List<Callback>();

        public Host(Game<TMatch> game, bool isWorker = false) : base(IntPtr.Zero, isWorker)
        {
            Game = game;
            InputWords = Math.Max(game.Input.Count, 1);
            MaxCommandBytes = game.MaxCommandBytes != 0 ? game.MaxCommandBytes : Library.DefaultCommandBytes;
            NativeGame* native = arena.Allocate<NativeGame>(1);
            *native = Describe();
            if (isWorker)
                AddCommands(native);
            NativeGame = (IntPtr)native;
        }

        public Game<TMatch> Game { get; }

        /// <summary>What any hook of any match writes to: they run one at a time.</summary>
        public Sink Output { get; } = new Sink();

        public override object OpenContent(ReadOnlySpan<byte> content) =>
            Game.OpenContent!(content) ?? throw new InvalidOperationException("OpenContent gave null.");

        public override HostedMatch Create(NativeSetup* setup)
        {
            TMatch state = Game.Create(new Setup
            {
                Seed = setup->Seed,
                Seats = setup->Seats,
                TickHz = setup->TickHz,
                Rules = setup->Rules,
                World = StringCache.Decode(setup->World),
                Options = StringCache.Decode(setup->Options),
                Content = setup->Content.Span,
                Opened = Handles.Target(setup->Opened),
                Progress = setup->Progress.Span,
            });
            return new HostedMatch<TMatch>(this, state ?? throw new InvalidOperationException("Create gave null."));
        }

        public override void Dispose()
        {
            arena.Dispose();
            base.Dispose();
        }

        NativeGame Describe() => new NativeGame
        {
            InterfaceVersion = Library.GameInterface,
            Size = sizeof(NativeGame),
            Name = arena.Add(Game.Name),
            Rules = Game.Rules,
            Create = Callbacks.Create.Address,
            Destroy = Callbacks.Free.Address,
            Step = Callbacks.Step.Address,
            Save = Callbacks.Save.Address,
            Load = Callbacks.Load.Address,
            OldestRules = Game.OldestRules,
            TickHz = Game.TickHz,
            Tables = DescribeSchema(),
            TableCount = Game.Schema.Count,
            OpenContent = Callbacks.OpenContent.If(Game.OpenContent),
            CloseContent = Callbacks.Free.If(Game.OpenContent),
            Checksum = Callbacks.Checksum.If(Game.Checksum),
            Over = Callbacks.Over.If(Game.Over),
            Result = Callbacks.Result.If(Game.Result),
            Persist = Callbacks.Persist.If(Game.Persist),
            Checkpoints = Callbacks.Checkpoints.If(Game.Checkpoints),
            Cue = Callbacks.Cue.If(Game.Cues),
            Map = Callbacks.Map.If(Game.Map),
            View = Callbacks.View.If(Game.View),
            Predict = Callbacks.Predict.If(Game.Predict),
            Cheat = Callbacks.Cheat.If(Game.Cheat),
            UsesGlobals = Game.UsesGlobals ? (byte)1 : (byte)0,
            BotCommand = Callbacks.BotCommand.If(Game.BotCommand),
            InputWords = InputWords,
            InputBits = DescribeInput(),
            BotWords = Callbacks.BotWords.If(Game.BotInput),
            MaxCommandBytes = Game.MaxCommandBytes,
            CommandBytesPerSecond = Game.CommandBytesPerSecond,
            Copy = Callbacks.Copy.If(Game.Copy),
        };

        InputBits* DescribeInput()
        {
            InputBits* words = arena.Allocate<InputBits>(Game.Input.Count);
            for (int i = 0; i < Game.Input.Count; i++)
                words[i] = Game.Input[i];
            return words;
        }

        NativeTable* DescribeSchema()
        {
            NativeTable* tables = arena.Allocate<NativeTable>(Game.Schema.Count);
            for (int i = 0; i < Game.Schema.Count; i++)
            {
                Table table = Game.Schema[i];
                tables[i] = new NativeTable
                {
                    Name = arena.Add(table.Name),
                    Rows = table.Rows,
                    FieldCount = table.Fields.Count,
                    Fields = DescribeFields(table.Fields),
                };
            }
            return tables;
        }

        NativeField* DescribeFields(IReadOnlyList<Field> fields)
        {
            NativeField* native = arena.Allocate<NativeField>(fields.Count);
            for (int i = 0; i < fields.Count; i++)
                native[i] = new NativeField { Name = arena.Add(fields[i].Name), Type = fields[i].Type, Length = fields[i].Length };
            return native;
        }

        // A command's `run` is not told which it is, so each needs a closure. IL2CPP cannot call
        // one, but only a worker has a console.
        void AddCommands(NativeGame* native)
        {
            native->CommandCount = Game.Commands.Count;
            native->Commands = arena.Allocate<NativeCommand>(Game.Commands.Count);
            foreach (ConsoleCommand<TMatch> command in Game.Commands)
            {
                var run = Callback.Of<CommandFunction>((match, call) => Run(command, match, call) ? (byte)1 : (byte)0);
                native->Commands[commands.Count] = new NativeCommand
                {
                    Name = arena.Add(command.Name),
                    Alias = arena.Add(command.Alias),
                    Usage = arena.Add(command.Usage),
                    Help = arena.Add(command.Help),
                    Run = run.Address,
                };
                commands.Add(run);
            }
        }

        bool Run(ConsoleCommand<TMatch> command, IntPtr match, NativeCall* native)
        {
            var arguments = new string[native->ArgumentCount];
            for (int i = 0; i < arguments.Length; i++)
                arguments[i] = StringCache.Decode(native->Arguments[i]);
            var call = new ConsoleCall(native->Seat, arguments);
            try
            {
                bool succeeded = command.Run(HostedMatch<TMatch>.StateOf(match)!, call);
                native->Text.Put(call.Text);
                native->Json.Put(call.Json);
                native->Event.Put(call.Event);
                return succeeded;
            }
            catch (Exception thrown)
            {
                Refuse(thrown, native->Text);
                return false;
            }
        }
    }
}
